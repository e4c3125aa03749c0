"""Who may see, run or change what. Each rule is one pure function, behind every door."""
