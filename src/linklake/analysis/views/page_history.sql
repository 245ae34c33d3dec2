-- One row per version of a page over all crawls, pruned ones too, with its text outside navigation and footers, and its first 20 edits.
with versions as not materialized (
    select url, first_crawl, last_crawl, first_seen, last_seen, status, title, redirect_url, edits, is_current, content_hash, menu_text
    from history_entries where entry = 'page'
)

select
    url, first_crawl, last_crawl, first_seen, last_seen, status, title,
    if(menu_text is null, text, array_to_string(
        list_filter(string_split(text, chr(10)), lambda block: not contains(chr(10) || menu_text || chr(10), chr(10) || block || chr(10))),
        chr(10)
    )) as main_text,
    redirect_url, edits, is_current
from versions
left join (from _texts semi join versions using (content_hash)) using (content_hash)
