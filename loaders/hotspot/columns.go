package hotspot

import "fermata/model"

// pauseColumns tells of the heap and the CPU in the table of every pause.
func (v *View) pauseColumns() (columns []model.TableColumn) {
	add := func(title string, unit model.Unit, cell func(*Collection) model.Value) {
		ofPause := func(pause int) model.Value {
			c, found := v.CollectionOfPause(pause)
			if found {
				return cell(&c)
			}
			return model.Value{}
		}
		columns = append(columns, model.TableColumn{Heading: model.Heading{Title: title, Unit: unit}, Cell: ofPause})
	}
	if v.hasSizes() && v.MainRun().Collector != ZGC {
		add("Heap before", model.UnitBytes, func(c *Collection) model.Value { return BytesOf(c.Heap.Before) })
		add("Heap after", model.UnitBytes, func(c *Collection) model.Value { return BytesOf(c.Heap.After) })
	}
	if v.Holds&HoldsCPU != 0 {
		cpu := ofDetail(func(d *Detail) float32 { return d.User + d.System })
		add("CPU", model.UnitDuration, func(c *Collection) model.Value { return Seconds(float64(cpu(c))) })
	}
	return columns
}
