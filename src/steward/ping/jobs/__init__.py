"""Work that outlives a call: delivering, listening and cleaning up."""
