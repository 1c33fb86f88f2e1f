package tuningfork

import "fermata/model/ordering"

// pairers has one for each timer. The owners are feedlets.
type pairers []ordering.Pairer

func (p *pairers) of(timer int32) *ordering.Pairer {
	for int(timer) >= len(*p) {
		*p = append(*p, ordering.Pairer{})
	}
	return &(*p)[timer]
}

// handedOver reports whether a stop may belong to a start in another feedlet, of all that the parts have seen.
func handedOver(parts ...pairers) bool {
	strayed, feedlets := map[int]bool{}, map[int]int{}
	for _, part := range parts {
		for timer := range part {
			strayed[timer] = strayed[timer] || part[timer].Strayed
			feedlets[timer] += part[timer].Owners()
			if strayed[timer] && feedlets[timer] > 1 {
				return true
			}
		}
	}
	return false
}
