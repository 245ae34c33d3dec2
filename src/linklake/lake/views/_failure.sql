-- The kind of a request's error. Null if the site has answered.
create temp macro _failure(error) as case
    when error like '%(the proxy cannot be reached)' then 'proxy'
    when regexp_matches(error, '^tls: bad certificate: certificate has expired') then 'cert_expired'
    when regexp_matches(error, '^tls: bad certificate: certificate is not yet valid') then 'cert_not_yet_valid'
    when regexp_matches(error, '^tls: bad certificate: (Hostname|IP address) mismatch') then 'cert_wrong_name'
    when error like 'tls: bad certificate%' then 'cert_untrusted'
    when error like 'timeout:%' or error like '%Tunnel connection failed: 504%' then 'timeout'
    when error like '%Tunnel connection failed%' then 'proxy'
    when error like 'tls:%' then 'tls'
    when regexp_matches(error, '(?i)^dns: .*(temporary|try again|non-recoverable)') then 'dns_failure'
    when error like 'dns:%' then 'no_such_name'
    when regexp_matches(error, '(?i)^connection: .*refused') then 'refused'
    when regexp_matches(error, '(?i)^connection: .*(no route|unreachable)') then 'no_route'
    when regexp_matches(error, '(?i)^connection: .*(reset|closed|abort|broken pipe)') then 'reset'
    when error like 'connection:%' then 'bad_reply'
end
