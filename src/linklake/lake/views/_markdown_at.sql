-- Markdown with its links as they are meant on the page at this URL. Those that match `kept` stay relative.
create temp macro _markdown_at(markdown, relative_urls, url, kept := null::varchar) as _relinked(
    markdown,
    list_transform(
        relative_urls['markdown'],
        lambda link: if(regexp_matches(link, kept), link, _resolved(link, replace(replace(replace(url, '(', '%28'), ')', '%29'), '|', '%7C')))
    ),
    '](',
    ')'
)
