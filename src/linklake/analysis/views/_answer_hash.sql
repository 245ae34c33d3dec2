-- A hash of all that a page is read from. Another version of linklake may read the same answer in another way.
create temp macro _answer_hash(status, content_hash, size, headers) as md5([
    status::varchar, content_hash, size::varchar, headers['location'], headers['content-type'], headers['link'], headers['x-robots-tag']
]::varchar)
