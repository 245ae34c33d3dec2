-- Whether a title or heading, or a part of it between separators, is nothing but a message that the page does not exist.
create temp macro _says_not_found(title) as regexp_matches(
    title,
    '(?i)(^| [-–—|·] )(oops\W+|sorry\W+)?((error )?404( error)?\W+)?'
    || '((page|file) not found|seite nicht gefunden|page (introuvable|non trouvée)|página no encontrada)[.!]?($| [-–—|·] )'
    || '|^((error )?404( error)?\W+)?not found[.!]?$|^(error )?404( error)?$'
)
