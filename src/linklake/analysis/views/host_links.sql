-- One row per host and other host that it links to, with the commonest link texts.
select source as source_host, target as target_host, links, texts from _folded('host')
