-- Of a group's first and last (family, URL), the URL of one in another family; null if the group is one family.
create temp macro _other_page(family, first, last) as case when family <> first[1] then first[2] when family <> last[1] then last[2] end
