-- One row per page and difference that was taken as noise: a `time`, a `token`, a `counter`, or `ignored`.
select url, part, before, after, noise, name from _details_of(_latest_changes) where noise is not null order by url, number
