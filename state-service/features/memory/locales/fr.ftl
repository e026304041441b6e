action-delete-note = supprimer la note { $name } de cette discussion
action-forget-memory = effacer définitivement un de vos souvenirs, avec ses anciennes formulations
action-save-axiom = retenir une règle durable pour toutes vos discussions
action-save-memory = retenir un souvenir pour vos prochaines discussions

encoder-changed = Le modèle de recherche a changé. Rechargez la page.
encoder-unavailable = Un navigateur ne peut aider que si ECHO fait tourner lui-même le modèle de recherche, ce qui n’est pas le cas ici.

lease-ended = Ce lot ne vous est plus réservé, et le serveur s’en charge. Demandez-en un autre.
lease-refused = Ces résultats diffèrent de ceux du serveur : aucun n’a été gardé. Le serveur se charge du lot.

label-memory = Le souvenir
label-memory-text = Son texte
label-replaces = À la place de

source-passages = des passages de vos discussions ou de vos fichiers
