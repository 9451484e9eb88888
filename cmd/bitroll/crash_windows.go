package main

// abortOnCrash does nothing, as Windows has no signal to end a process with.
func abortOnCrash() {}
