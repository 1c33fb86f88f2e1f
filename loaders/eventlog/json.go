package eventlog

import (
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"
)

// AppendJSON appends an event as one object, with no newline:
//
//	{"time_ns":3801611,"cap":0,"id":1,"type":"RUN_THREAD","text":"running thread 1","fields":{"thread":1}}
//
// A global event has no "cap". Binary fields are in hexadecimal, as is "tail": the bytes that no field accounts for.
func (p Printer) AppendJSON(out []byte, e Event) []byte {
	if !p.Environment && e.ID.holdsSecrets() {
		return Printer{Header: p.Header, Environment: true}.AppendJSON(out, e.WithoutSecrets())
	}
	out = strconv.AppendUint(append(out, `{"time_ns":`...), e.Time, 10)
	if e.Cap != NoCap {
		out = strconv.AppendUint(append(out, `,"cap":`...), uint64(e.Cap), 10)
	}
	out = strconv.AppendUint(append(out, `,"id":`...), uint64(e.ID), 10)
	out = append(append(append(out, `,"type":"`...), e.ID.Name()...), `","text":`...)

	// The text is made past the end of out, quoted after that, and moved down.
	start := len(out)
	out = p.AppendText(out, e)
	end := len(out)
	out = slices.Delete(appendJSONString(out, out[start:end]), start, end)

	out = append(out, `,"fields":{`...)
	used := 0
	if layout := e.Layout(); layout != nil {
		for i := range layout.Fields {
			part, found := layout.Part(e.Payload, i)
			if !found {
				break
			}
			if i > 0 {
				out = append(out, ',')
			}
			out = append(append(append(out, '"'), layout.Fields[i].Name...), `":`...)
			out = appendJSONValue(out, &layout.Fields[i], part)
			used += len(part)
		}
	}
	out = append(out, '}')
	if used < len(e.Payload) {
		out = appendHex(append(out, `,"tail":`...), e.Payload[used:])
	}
	return append(out, '}')
}

func appendJSONValue(out []byte, field *Field, part []byte) []byte {
	switch field.Kind {
	case Text:
		return appendJSONString(out, part)
	case Binary:
		return appendHex(out, part)
	case String:
		return appendJSONString(out, terminated(part))
	case Strings:
		return appendList(out, part, appendJSONString)
	case Stack:
		return append(appendStack(append(out, '['), part, ","), ']')
	}
	return strconv.AppendUint(out, number(part), 10)
}

func appendHex(out, raw []byte) []byte {
	return append(hex.AppendEncode(append(out, '"'), raw), '"')
}

func appendJSONString(out, raw []byte) []byte {
	if !slices.ContainsFunc(raw, func(b byte) bool { return b < ' ' || b > '~' || b == '"' || b == '\\' }) {
		return append(append(append(out, '"'), raw...), '"')
	}
	quoted, _ := json.Marshal(string(raw)) // every string can be marshalled
	return append(out, quoted...)
}
