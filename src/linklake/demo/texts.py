"""The demo pages' text, by language: over 100 words, with the topic in every sentence so that no two are alike."""

TEXTS = {
    "en": (
        "Everything that visitors ask about {0} is gathered on this page, with the opening times for each season. "
        "Most people who come for {0} arrive in the morning, when the water is calm and the paths are quiet. "
        "Our notes on {0} were written by neighbours who have lived beside the lake for many years. "
        "In winter, news of {0} is posted at the harbour office, which stays open until the last boat. "
        "Children can learn about {0} on a guided walk that leaves from the old bridge every Saturday. "
        "If you have a question on {0} that is not answered here, please write to us or call in."
    ),
    "de": (
        "Auf dieser Seite finden Sie alles zum Thema {0}, damit Sie Ihren Tag am See gut planen können. "
        "Unsere Angaben zum Thema {0} werden jeden Morgen geprüft und bei Bedarf noch am selben Tag geändert. "
        "Wer mehr zum Thema {0} wissen möchte, kann im Hafenbüro fragen, das bis zur letzten Fähre geöffnet ist. "
        "Im Winter hängen die Hinweise zum Thema {0} auch an der alten Brücke und am Bahnhof aus. "
        "Für Kinder gibt es zum Thema {0} jeden Samstag eine Führung, die etwa eine Stunde dauert. "
        "Wenn Ihre Frage zum Thema {0} hier nicht beantwortet wird, schreiben Sie uns bitte eine kurze Nachricht."
    ),
    "fr": (
        "Sur cette page, nous avons réuni tout ce que les visiteurs demandent sur le thème {0} au fil des saisons. "
        "Nos notes sur le thème {0} ont été écrites par des voisins qui vivent depuis longtemps au bord du lac. "
        "En hiver, les nouvelles sur le thème {0} sont affichées au bureau du port jusqu'au dernier bateau. "
        "Chaque samedi, une promenade sur le thème {0} part du vieux pont et dure environ une heure. "
        "Si votre question sur le thème {0} reste sans réponse, écrivez-nous ou passez nous voir le matin. "
        "Un petit guide sur le thème {0} est offert à tous les enfants qui le demandent."
    ),
    "es": (
        "En esta página reunimos todo lo que los visitantes preguntan sobre {0}, con los horarios de cada temporada. "
        "Nuestras notas sobre {0} las escribieron vecinos que viven junto al lago desde hace muchos años. "
        "En invierno, las noticias sobre {0} se publican en la oficina del puerto hasta que sale el último barco. "
        "Cada sábado hay un paseo sobre {0} que sale del puente viejo y dura cerca de una hora. "
        "Si su pregunta sobre {0} no tiene respuesta aquí, escríbanos o venga a vernos por la mañana. "
        "Los niños que lo pidan reciben una pequeña guía sobre {0} con dibujos para colorear."
    ),
}
