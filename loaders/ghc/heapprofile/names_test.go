package heapprofile

import "testing"

func TestNamesLoseTheirHashesAndTellTheirModules(t *testing.T) {
	for label, want := range map[string]string{
		"pandoc-types-1.23.1.2-a4cee7d258ec6db72d3692cd2256842b:Text.Pandoc.Str": "pandoc-types:Text.Pandoc.Str in Text.Pandoc",
		"containers-0.7-inplace:Data.Set.Internal.Bin":                           "containers:Data.Set.Internal.Bin in Data.Set.Internal",
		"base64-1.0-4f2Kx9-internal:Data.Base64.C:Codec":                         "base64:Data.Base64.C:Codec in Data.Base64",
		"containers-0.6.4.1:Data.Map.Internal.Bin":                               "containers:Data.Map.Internal.Bin in Data.Map.Internal",
		"ghc-prim:GHC.Types.:":                                                   "ghc-prim:GHC.Types.: in GHC.Types",
		"base:GHC.Generics.:.:":                                                  "base:GHC.Generics.:.: in GHC.Generics",
		"<Main.sat_s1>":                                                          "<Main.sat_s1> in Main",
		"THUNK_1_0":                                                              "THUNK_1_0 in ",
	} {
		band := ByClosureType.Band(label)
		if got := band.Name + " in " + band.Module; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
