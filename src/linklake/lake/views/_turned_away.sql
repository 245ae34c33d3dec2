-- How a site has turned a robot away, where a visitor would get the page; else null.
create temp macro _turned_away(status, headers) as case
    when status = 429 then 'too many requests'
    when status = 999 then 'robots are refused'
    when (status >= 400 or status = 202) and (  -- AWS WAF sends its challenge as 202
        headers['cf-mitigated'] = 'challenge'
        or list_has_any(map_keys(headers), ['x-amzn-waf-action', 'x-vercel-mitigated', 'x-sucuri-block'])
        or status = 403 and (list_has_any(map_keys(headers), ['x-datadome', 'x-iinfo']) or headers['server'] = 'AkamaiGHost')
    ) then 'a challenge page'
end
