package analysis

import (
	"fmt"
	"strconv"
	"strings"
)

// Limits on an expression, far above what anyone types.
const (
	maxExpressionBytes = 4096
	maxNesting         = 32
)

// expression is a word, or an operator's name with its arguments.
type expression struct {
	word      string
	arguments []expression // nil for a word
}

type parser struct{ whole, rest string }

func parseExpression(text string) (expression, error) {
	if len(text) > maxExpressionBytes {
		return expression{}, fmt.Errorf("an expression may be at most %d bytes long", maxExpressionBytes)
	}
	p := &parser{text, text}
	parsed, err := p.expression(0)
	if err == nil && strings.TrimSpace(p.rest) != "" {
		err = p.expected("the end")
	}
	return parsed, err
}

func (p *parser) expression(depth int) (parsed expression, err error) {
	if depth > maxNesting {
		return parsed, fmt.Errorf("operators may be nested at most %d deep", maxNesting)
	}
	parsed.word, err = p.word()
	if err != nil || !p.take("(") {
		return parsed, err
	}
	for more := true; more; more = p.take(",") {
		argument, err := p.expression(depth + 1)
		if err != nil {
			return parsed, err
		}
		parsed.arguments = append(parsed.arguments, argument)
	}
	if !p.take(")") {
		return parsed, p.expected(`"," or ")"`)
	}
	return parsed, nil
}

// word reads up to the next comma or parenthesis outside double quotes, and drops the quotes.
func (p *parser) word() (string, error) {
	var word strings.Builder
	for p.rest = strings.TrimLeft(p.rest, " \t"); ; {
		end := strings.IndexAny(p.rest+",", `(),"`)
		plain := p.rest[:end]
		p.rest = p.rest[end:]
		if !strings.HasPrefix(p.rest, `"`) {
			word.WriteString(strings.TrimRight(plain, " \t"))
			if word.Len() == 0 {
				return "", p.expected("a track, an operator or a value")
			}
			return word.String(), nil
		}
		quoted, err := strconv.QuotedPrefix(p.rest)
		if err != nil {
			return "", p.expected("text with a closing quote")
		}
		word.WriteString(plain + unquoted(quoted))
		p.rest = p.rest[len(quoted):]
	}
}

func (p *parser) take(token string) bool {
	rest, found := strings.CutPrefix(strings.TrimLeft(p.rest, " \t"), token)
	if found {
		p.rest = rest
	}
	return found
}

func (p *parser) expected(what string) error {
	if read := p.whole[:len(p.whole)-len(p.rest)]; read != "" {
		return fmt.Errorf("expected %s after %q", what, read)
	}
	return fmt.Errorf("expected %s, as in rate(sum(durations(pauses)))", what)
}
