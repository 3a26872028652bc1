-- Take `user:password@` out of listed URLs, by the pattern of ingest/credentials.py. Each row keeps its file's
-- name, so nothing is fetched again. Where URLs then coincide, one row stays, with a file if any has one.
CREATE TABLE public_download AS
SELECT DISTINCT ON (public_url) public_url, name,
       -- The HTTP library's own words may quote the URL, in any spelling.
       CASE WHEN url <> public_url AND reason LIKE 'the download failed (%' THEN 'the download failed'
            ELSE reason END AS reason
FROM download,
     regexp_replace(url, '^(https?://)([^/?#]*|[^/?#@:\[]*:(?!\d+[/?#])[^@]*)@', '\1', 'i') AS public_url
ORDER BY public_url, name IS NULL, url <> public_url, name;
TRUNCATE download;  -- Unlike an update, this leaves no old rows in the table's file.
INSERT INTO download (url, name, reason) SELECT public_url, name, reason FROM public_download;
DROP TABLE public_download;

-- Read again what was refused, and the archives, whose members may have been lost or misnamed. A member whose
-- stamp differs from its archive's stays searchable, and is dropped if that reading doesn't find it again.
UPDATE location SET changed = 0 WHERE archive_id IS NOT NULL;
UPDATE location SET state = 'pending', reason = NULL, claimed_by = NULL
WHERE state IN ('skipped', 'archive') AND archive_id IS NULL;
