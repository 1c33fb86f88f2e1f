package hotspot

// Role is what a phase stands for, across the names that JDKs have given it.
type Role uint8

const (
	RoleNone Role = iota
	RoleRootRegionWait
	RoleParallel // the workers' evacuation
	RoleExtRoots
	RoleSATB
	RoleUpdateRS
	RoleScanRS
	RoleObjectCopy
	RoleTermination
	RoleWorkerOther
	RoleClearCards
	RoleOther
	RoleMergeRoots // the workers' step before an evacuation
	RoleFixup      // TraceGen0Time leaves these out of Other without giving them a row
	RoleReferences
	RoleWorkerStart
	RoleWorkerEnd
	RoleWorkerTotal
	RoleUnaccounted // what OpenJ9 gives no operation for
	roleCount
)

// IsParallel reports whether the phase only holds the steps of the workers.
func (r Role) IsParallel() bool { return r == RoleParallel || r == RoleMergeRoots }

// RoleOf takes the JVM's name for a phase.
func RoleOf(name string) Role {
	switch name {
	case "Root Region Scan Waiting":
		return RoleRootRegionWait
	case "Parallel Time", "Evacuate Collection Set", "Evacuate Optional Collection Set":
		return RoleParallel
	case "Merge Heap Roots", "Merge Optional Heap Roots":
		return RoleMergeRoots
	case "Ext Root Scanning":
		return RoleExtRoots
	case "SATB Filtering":
		return RoleSATB
	case "Update RS", "Log Buffers", "Hot Card Cache", "Merge Refinement Table":
		return RoleUpdateRS
	case "Scan RS", "Scan Heap Roots", "Remembered Sets":
		return RoleScanRS
	case "Object Copy":
		return RoleObjectCopy
	case "Termination":
		return RoleTermination
	case "Clear CT", "Clear Card Table", "Clear Logged Cards", "Clear Pending Cards":
		return RoleClearCards
	case "Code Root Fixup", "Code Roots Fixup", "Code Root Purge", "Code Roots Purge", "Code Root Migration",
		"String Dedup Fixup":
		return RoleFixup
	case "GC Worker Start", "GC Worker Start Time":
		return RoleWorkerStart
	case "GC Worker End", "GC Worker End Time":
		return RoleWorkerEnd
	case "GC Worker Total", "GC Worker Times", "GC Worker":
		return RoleWorkerTotal
	case "Other":
		return RoleOther
	case "GC Worker Other":
		return RoleWorkerOther
	}
	if ContainsAny(name, "Ref Proc", "Reference", "Notify") {
		return RoleReferences
	}
	return RoleNone
}
