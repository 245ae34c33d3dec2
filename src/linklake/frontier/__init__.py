"""What to fetch next: seeds, scope, traps, budgets and order."""
