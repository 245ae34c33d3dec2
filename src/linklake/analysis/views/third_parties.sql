-- One row per host, other domain that one of its pages loads from, and kind of what it loads. It needs `--census`.
select distinct host, party.domain, party.kind from (select host, unnest(third_parties) as party from pages)
