-- What is wrong with an hreflang value; null if nothing is. It is x-default, or a language, perhaps with a script and a region.
-- The languages are those of ISO 639-1 and the longer codes of CLDR's locales. The regions are those of ISO 3166-1, and Kosovo.
create temp macro _hreflang_fault(code) as case
    when lower(code) = 'x-default' then null
    when not regexp_full_match(lower(code), '[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-\d{3})?(-[a-z\d]{5,8}|-\d{4})?') then 'is not written as en or en-GB'
    when not list_contains(split(
        'aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee el en eo es et '
        || 'eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik in io is it iu iw ja jv ka kg ki '
        || 'kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng nl nn no nr '
        || 'nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg sh si sk sl sm sn so sq sr ss st su sv sw ta te tg '
        || 'th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu ady agq ann apc arn ary asa ast bal bas '
        || 'bem bew bez bgc bgn bho blo blt bqi brh brx bss bua byn cad cch ccp ceb cgg cho chr cic ckb cop csw dav dje doi dsb dua '
        || 'dyo ebu ewo fil frr fur gaa gez gsw guz haw hnj hrx hsb isv jbo jgo jmc kaa kab kaj kam kbd kcg kde kea kek ken kgp khq '
        || 'kkj kln kok kpe ksb ksf ksh kxv lag lij lkt lld lmo lrc ltg luo luy lzz mai mas mdf mer mfe mgh mgo mhn mic mni moh mrh '
        || 'mua mus mww myv mzn naq nds nmg nnh nqo nso nus nyn oka osa pap pcm pis pms prg quc raj rhg rif rof rwk sah saq sat sbp '
        || 'scn sdh seh ses sgs shi shn sid skr sma smj smn sms ssy sus suz syr szl teo tig tok tpi trv trw twq tyv tzm vai vec vmw '
        || 'vun wae wal wbp xdq xnr xog yav yrl yue zgh ',
        ' '
    ), split_part(lower(code), '-', 1)) then 'names no language'
    when not contains(
        'ad ae af ag ai al am ao aq ar as at au aw ax az ba bb bd be bf bg bh bi bj bl bm bn bo bq br bs bt bv bw by bz ca cc cd '
        || 'cf cg ch ci ck cl cm cn co cr cu cv cw cx cy cz de dj dk dm do dz ec ee eg eh er es et fi fj fk fm fo fr ga gb gd ge gf '
        || 'gg gh gi gl gm gn gp gq gr gs gt gu gw gy hk hm hn hr ht hu id ie il im in io iq ir is it je jm jo jp ke kg kh ki km kn '
        || 'kp kr kw ky kz la lb lc li lk lr ls lt lu lv ly ma mc md me mf mg mh mk ml mm mn mo mp mq mr ms mt mu mv mw mx my mz na '
        || 'nc ne nf ng ni nl no np nr nu nz om pa pe pf pg ph pk pl pm pn pr ps pt pw py qa re ro rs ru rw sa sb sc sd se sg sh si '
        || 'sj sk sl sm sn so sr ss st sv sx sy sz tc td tf tg th tj tk tl tm tn to tr tt tv tw tz ua ug um us uy uz va vc ve vg vi '
        || 'vn vu wf ws xk ye yt za zm zw ',
        regexp_extract(lower(code), '-([a-z]{2})(-|$)', 1)
    ) then 'names no region'
end
