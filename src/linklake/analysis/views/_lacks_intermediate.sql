-- Whether an error is only that the server omits an intermediate certificate. Browsers fetch that themselves.
create temp macro _lacks_intermediate(error) as error like 'tls: %the server sends no intermediate certificate%'
