-- One row per host and technology that `--census` found on one of its pages.
select host, technology, category, version, evidence, url
from (select host, url, depth, unnest(technologies, recursive := true) from pages)
qualify row_number() over (partition by host, technology order by version is null, depth, url) = 1
