"""The queue, scope, traps and budgets. No other code touches the frontier's tables."""
