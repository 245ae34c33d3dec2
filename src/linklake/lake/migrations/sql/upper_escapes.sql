-- A URL with its percent escapes in upper case. Version 0.1 stored them as they were written.
create or replace temp macro _upper_escapes(link) as if(
    regexp_matches(link, '%([a-f][0-9A-Fa-f]|[0-9A-F][a-f])'),
    array_to_string(
        list_transform(
            string_split(link, '%'),
            lambda piece, number: if(number > 1 and regexp_matches(piece, '^[0-9A-Fa-f][0-9A-Fa-f]'), upper(piece[:2]) || piece[3:], piece)
        ),
        '%'
    ),
    link
)
