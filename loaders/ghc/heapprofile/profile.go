package heapprofile

import "fermata/model"

// Profile is a heap profile of any format.
type Profile = model.HeapProfile
