-- One row per domain and other domain that it links to, with the commonest link texts.
select source as source_domain, target as target_domain, links, texts from _folded('domain')
