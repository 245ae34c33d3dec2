-- In words, those of a page's selected fields that its other version has too, with other values. Null if there is none.
create temp macro _differing_fields(page, other) as if(
    page.content_hash <> other.content_hash,  -- or else only the selector has changed
    nullif(
        array_to_string(
            [
                name || ': ' || if(len(page.fields[name]) = 0, 'no match', array_to_string(page.fields[name], ' | ')[:200])
                for name in list_sort(map_keys(page.fields))
                if other.fields[name] is not null and page.fields[name] <> other.fields[name]
            ],
            '; '
        ),
        ''
    ),
    null
)
