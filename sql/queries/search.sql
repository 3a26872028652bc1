-- name: shortlist_by_signature
SELECT photo_id FROM signature ORDER BY vector <#> %(vector)s, photo_id LIMIT %(count)s

-- name: shortlist_by_layout
SELECT photo_id FROM labelling ORDER BY layout <=> %(layout)s, photo_id LIMIT %(count)s

-- name: signatures
SELECT photo_id, halfvec_send(vector) FROM signature WHERE photo_id = ANY (%(ids)s) ORDER BY photo_id

-- name: scenes
SELECT photo_id, geometry, labels FROM analysis JOIN labelling USING (photo_id)
WHERE photo_id = ANY (%(ids)s) ORDER BY photo_id
