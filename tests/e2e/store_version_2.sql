PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE migrations (version BIGINT PRIMARY KEY);
INSERT INTO migrations VALUES(1);
INSERT INTO migrations VALUES(2);
CREATE TABLE models (id TEXT PRIMARY KEY, kind TEXT NOT NULL, created BIGINT NOT NULL, bytes BIGINT NOT NULL, document TEXT NOT NULL);
INSERT INTO models VALUES('a490d150935f1353ac58661fc09233da','qp',1798901504199473,822,'{"kind":"qp","format_version":1,"P":{"shape":[4,4],"format":"csr","indptr":{"shape":[5],"dtype":"int32","base64":"AAAAAAEAAAACAAAAAwAAAAQAAAA="},"indices":{"shape":[4],"dtype":"int32","base64":"AAAAAAEAAAACAAAAAwAAAA=="},"values":{"shape":[4],"dtype":"float64","base64":"AAAAAAAA8D8AAAAAAADwPwAAAAAAAPA/AAAAAAAA8D8="}},"A":{"shape":[2,4],"dtype":"float64","base64":"AAAAAAAA8D8AAAAAAAAAAAAAAAAAAPC/AAAAAAAAAAAAAAAAAADwvwAAAAAAAPA/AAAAAAAAAAAAAAAAAADwvw=="},"q":{"shape":[4],"dtype":"float64","base64":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="},"b":{"shape":[2],"dtype":"float64","base64":"AAAAAAAACEAAAAAAAAAAAA=="},"lb":{"shape":[4],"dtype":"float64","base64":"AAAAAAAA8P8AAAAAAADw/wAAAAAAAPC/AAAAAAAA8L8="},"ub":{"shape":[4],"dtype":"float64","base64":"AAAAAAAA8H8AAAAAAADwfwAAAAAAAPA/AAAAAAAA8D8="},"repair":false}');
CREATE INDEX models_by_age ON models (created, id);
COMMIT;
