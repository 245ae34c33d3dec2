-- In words, those of a page's facts that differ from its other version's.
create temp macro _differing(facts, others, has_new_text, block) as concat_ws(
    '; ',
    nullif(array_to_string(list_filter(facts, lambda fact, number: fact <> others[number]), '; '), ''),
    if(has_new_text, coalesce('text: ' || block, 'other text'), null)
)
