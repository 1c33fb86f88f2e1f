package figure

// Views lists every view, in the order of their tabs.
func Views() []View {
	return []View{histogramView(), mmuView(), oscilloscopeView(), pieView(), flameView(), heapView(), heapHistoryView()}
}
