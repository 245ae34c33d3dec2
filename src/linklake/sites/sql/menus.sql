-- One row per section with text blocks that are on more than half of a sample of its pages without landmarks.
with texts as (
    select unnest(_sections_of(url)) as section, text_hash, content_hash
    from {pages}
    where kind = 'html' and status = 200 and main_hash = text_hash
),

distinct_texts as (
    select section, text_hash, min(content_hash) as content_hash from texts group by all
),

samples as (
    select section, min_by(content_hash, text_hash, 15) as hashes
    from distinct_texts
    where section in (select section from distinct_texts group by section having count(*) >= 8)
    group by section
),

-- Live parts may repeat a body.
sampled as (
    select content_hash, list((hash(section), size)) as sections
    from (select section, len(hashes) as size, unnest(hashes) as content_hash from samples)
    group by content_hash
),

copies as (
    select content_hash, min(filename) as filename from {bodies} semi join sampled using (content_hash) group by all
),

blocks as (
    select sections, unnest(list_distinct(string_split(text, chr(10)))) as block
    from {bodies}
    join (from copies join sampled using (content_hash)) using (content_hash, filename)
),

repeated as (
    select member[1] as section, block
    from (select unnest(sections) as member, block from blocks where strlen(block) <= 500)
    group by member, block
    having 2 * count(*) > member[2]
)

select section, list(block) as blocks from repeated group by section
