package ui

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"fermata/model"
)

// fail ends the test. What is the thing that should have been so.
func (u *user) fail(what, got, want string) {
	u.t.Helper()
	u.t.Fatalf("%s:\n got %s\nwant %s\nthe status line says %q", what, got, want, u.status.line.Text())
}

// spell prints a pointer as its address, since a widget or a trace would fill pages.
func spell(value any) string {
	switch reflect.ValueOf(value).Kind() {
	case reflect.Pointer:
		return fmt.Sprintf("%T %p", value, value)
	case reflect.String:
		return fmt.Sprintf("%q", value)
	default:
		return fmt.Sprintf("%+v", value)
	}
}

func (u *user) compare(holds bool, got any, relation string, want any, what string) {
	u.t.Helper()
	if !holds {
		u.fail(what, spell(got), relation+spell(want))
	}
}

func wantEqual[T comparable](u *user, got, want T, what string) {
	u.t.Helper()
	u.compare(got == want, got, "", want, what)
}

func wantOther[T comparable](u *user, got, unwanted T, what string) {
	u.t.Helper()
	u.compare(got != unwanted, got, "other than ", unwanted, what)
}

func wantNil[T comparable](u *user, got T, what string) {
	u.t.Helper()
	var none T
	wantEqual(u, got, none, what)
}

func wantSome[T comparable](u *user, got T, what string) {
	u.t.Helper()
	var none T
	wantOther(u, got, none, what)
}

func wantBelow[T cmp.Ordered](u *user, got, limit T, what string) {
	u.t.Helper()
	u.compare(got < limit, got, "below ", limit, what)
}

func wantAbove[T cmp.Ordered](u *user, got, limit T, what string) {
	u.t.Helper()
	u.compare(got > limit, got, "above ", limit, what)
}

func wantAtMost[T cmp.Ordered](u *user, got, limit T, what string) {
	u.t.Helper()
	u.compare(got <= limit, got, "at most ", limit, what)
}

func wantAtLeast[T cmp.Ordered](u *user, got, limit T, what string) {
	u.t.Helper()
	u.compare(got >= limit, got, "at least ", limit, what)
}

func wantList[T comparable](u *user, got, want []T, what string) {
	u.t.Helper()
	u.compare(slices.Equal(got, want), got, "", want, what)
}

func wantMember[T comparable](u *user, got []T, member T, what string) {
	u.t.Helper()
	u.compare(slices.Contains(got, member), got, "a list with ", member, what)
}

func wantNoMember[T comparable](u *user, got []T, member T, what string) {
	u.t.Helper()
	u.compare(!slices.Contains(got, member), got, "a list without ", member, what)
}

// wantType returns got as a T.
func wantType[T any](u *user, got any, what string) T {
	u.t.Helper()
	value, is := got.(T)
	if !is {
		u.fail(what, spell(got), fmt.Sprintf("a %T", value))
	}
	return value
}

func (u *user) wantWithin(got model.Time, r model.Range, what string) {
	u.t.Helper()
	u.compare(r.Contains(got), got, "within ", r, what)
}

func (u *user) wantText(got, part, what string) {
	u.t.Helper()
	u.compare(strings.Contains(got, part), got, "text with ", part, what)
}

func (u *user) wantNoText(got, part, what string) {
	u.t.Helper()
	u.compare(!strings.Contains(got, part), got, "text without ", part, what)
}

func (u *user) wantPrefix(got, prefix, what string) {
	u.t.Helper()
	u.compare(strings.HasPrefix(got, prefix), got, "text that starts with ", prefix, what)
}

func (u *user) wantSuffix(got, suffix, what string) {
	u.t.Helper()
	u.compare(strings.HasSuffix(got, suffix), got, "text that ends with ", suffix, what)
}

func digest(data []byte) string {
	return fmt.Sprintf("%d bytes with hash %.6x", len(data), sha256.Sum256(data))
}

func (u *user) wantSameBytes(got, want []byte, what string) {
	u.t.Helper()
	u.compare(bytes.Equal(got, want), digest(got), "", digest(want), what)
}

func (u *user) wantOtherBytes(got, unwanted []byte, what string) {
	u.t.Helper()
	u.compare(!bytes.Equal(got, unwanted), digest(got), "other than ", digest(unwanted), what)
}

func (u *user) wantFocus(want fyne.Focusable, what string) {
	u.t.Helper()
	wantEqual(u, u.Canvas().Focused(), want, what)
}

func (u *user) wantShown(text, what string) {
	u.t.Helper()
	u.wantText(u.shownText(), text, what)
}

func (u *user) wantNotShown(text, what string) {
	u.t.Helper()
	u.wantNoText(u.shownText(), text, what)
}

func (u *user) wantSaved(setting, what string) {
	u.t.Helper()
	text, err := os.ReadFile(u.path("config/config.toml"))
	u.must(err)
	u.wantText(string(text), setting+"\n", what)
}
