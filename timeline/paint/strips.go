package paint

import (
	"image"
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers is the most goroutines that work on one picture.
const Workers = 8

// Parallel does n jobs on all cores, starting them in order. Each is told which of the Workers runs it.
func Parallel(n int, job func(worker, i int)) {
	var next atomic.Int64
	work := func(worker int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			job(worker, i)
		}
	}
	var helpers sync.WaitGroup
	for worker := 1; worker < min(runtime.GOMAXPROCS(0), Workers, n); worker++ {
		helpers.Go(func() { work(worker) })
	}
	work(0)
	helpers.Wait()
}

// Strips paints areas that do not overlap. A raster does so on all cores, and cuts off what strays out of an area.
// Other surfaces can do neither, so an area must come after those that stray into it, and cover them.
func (c *Canvas) Strips(areas []image.Rectangle, paint func(c *Canvas, worker, area int)) {
	raster, is := c.Surface.(*Raster)
	if !is {
		for i := range areas {
			paint(c, 0, i)
		}
		return
	}
	Parallel(len(areas), func(worker, i int) {
		if c.helpers[worker] == nil {
			c.helpers[worker] = &Canvas{parent: c}
		}
		helper := c.helpers[worker]
		helper.Surface = &Raster{raster.Image.SubImage(areas[i]).(*image.RGBA)}
		helper.Palette, helper.Scale = c.Palette, c.Scale
		paint(helper, worker, i)
	})
}
