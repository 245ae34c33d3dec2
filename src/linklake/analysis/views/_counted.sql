-- A number with its noun, as in "1,200 URLs". Null for none, and so is any sentence that it is joined to.
create temp macro _counted(number, noun) as if(number > 0, format('{:,} ', number) || noun || if(number = 1, '', 's'), null)
