-- In words, those of a page's facts that differ from its other version's.
create temp macro _differing(page, other, has_new_text, block) as concat_ws(
    '; ',
    _differing_fields(page, other),
    nullif(array_to_string(list_filter(page.facts, lambda fact, number: fact <> other.facts[number]), '; '), ''),
    if(has_new_text, coalesce('text: ' || block, 'other text'), null)
)
