-- One row per page that `--content` has read. The links in its Markdown are absolute, and its own.
select url, main_text, if(url = base_url, markdown, _markdown_at(markdown, relative_urls, url)) as markdown, author, published_at, opt_outs
from _read_contents
join (select url, content_hash, opt_outs from pages where status < 300) using (content_hash)
