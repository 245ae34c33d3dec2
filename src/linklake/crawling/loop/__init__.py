"""The crawl loop: a state machine, the messages that it takes and gives, and the stages that do its work."""
