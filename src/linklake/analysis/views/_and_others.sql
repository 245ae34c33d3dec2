-- In words, the rest of a group of pages: one by its URL, and the others by their number.
create temp macro _and_others(url, size) as url || if(size > 2, ' and ' || (size - 2) || ' more', '')
