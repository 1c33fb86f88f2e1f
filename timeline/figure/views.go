package figure

// Views lists every view, in the order of their tabs.
func Views() []View {
	return []View{heapView(), heapHistoryView()}
}
