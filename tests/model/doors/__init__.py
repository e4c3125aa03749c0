"""Each door, as its user would use it. A method has the same name and answer at every door that offers it."""
