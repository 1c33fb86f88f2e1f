package assets

import _ "embed"

// Licences holds the notices of the modules and fonts in the program. `make licences` gathers them.
//
//go:embed licences.txt
var Licences string
