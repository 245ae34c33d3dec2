-- Whether a link of this kind leads a visitor somewhere, so that another target is a change.
create temp macro _is_link(kind) as kind in ('a', 'frame', 'form', 'refresh')
