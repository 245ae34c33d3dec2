"""The audit: its rules, one a file in rules/, and what they find."""
