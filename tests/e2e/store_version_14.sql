BEGIN TRANSACTION;
CREATE TABLE job_documents (job TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE, document TEXT NOT NULL, envelope TEXT NOT NULL DEFAULT '');
INSERT INTO "job_documents" VALUES('53a7a02338552fffc1fd4fe3f8ed9b11','{"status":"optimal","iterations":11,"warnings":[],"solver":"decomposition","objective":-1.314227712187094,"violation":0.00046936221075655205,"table":{"rows":4,"rows_used":4,"delimiter":"semicolon","header":1,"columns":[{"name":"Größe","role":"feature","type":"number","empty":0,"decimal":"comma"},{"name":"colour","role":"feature","type":"category","empty":0,"distinct":2},{"name":"y","role":"target","type":"category","empty":0,"distinct":2}],"rows_left_out":[]},"model_id":"73df93824bac92a9bfc12f1bb9a334e5","model":{"kind":"svm","format_version":3,"type":"classification","kernel":"rbf","degree":3,"coef0":0,"gamma":0.5999999999999999,"classes":["a","b"],"n_features":3,"n_support":[2,2],"support":[0,1,2,3],"support_vectors":[[-1.0667822445276791,0,1],[-0.9196398659721371,0,1],[0.8460686766943661,1,0],[1.14035343380545,0,1]],"dual_coef":[[-0.3066126776393503,-1,0.6265568696544506,0.6800558079848997]],"intercept":[0.2358137357107264],"features":["Größe","colour=blue","colour=red"],"recipe":{"target":"y","columns":[{"name":"Größe","type":"number","fill":5.125,"offset":5.125,"spread":3.3980693047670467,"min":1.5,"max":9,"decimal":"comma"},{"name":"colour","type":"category","categories":["blue","red"]}]}},"timing":{"parse":3.6949e-05,"queue":0.000838824,"solve":1.6822e-05}}','');
INSERT INTO "job_documents" VALUES('e0358c5417c4ef7f123185abcb7380bc','{"status":"optimal","iterations":17,"warnings":["The points vary in only 2 of 3 directions; the others get weight zero."],"objective":0.01025642307252636,"lower_bound":0.010256339499106858,"triplets":16,"accuracy_before":1,"accuracy_after":1,"table":{"rows":4,"rows_used":4,"delimiter":"semicolon","header":1,"columns":[{"name":"Größe","role":"feature","type":"number","empty":0,"decimal":"comma"},{"name":"colour","role":"feature","type":"category","empty":0,"distinct":2},{"name":"y","role":"target","type":"category","empty":0,"distinct":2}],"rows_left_out":[]},"model_id":"e8409b74b2f1e20149094733f209ba11","model":{"kind":"metric","format_version":2,"A":[[0.23685905860430023,0.034868480846876014,-0.034868480846876014],[0.034868480846876014,0.005133056610683017,-0.005133056610683017],[-0.034868480846876014,-0.005133056610683017,0.005133056610683017]],"rank":1,"L":[[0.48668168098285786,0.07164535302923014,-0.07164535302923014],[0,0,0],[0,0,0]],"features":["Größe","colour=blue","colour=red"],"recipe":{"target":"y","columns":[{"name":"Größe","type":"number","fill":5.125,"offset":5.125,"spread":3.3980693047670467,"min":1.5,"max":9,"decimal":"comma"},{"name":"colour","type":"category","categories":["blue","red"]}]}},"timing":{"parse":3.5046e-05,"queue":0.000716937,"solve":0.000432241}}','');
INSERT INTO "job_documents" VALUES('bb4b427b2a555b61d47cb1314761adf7','Größe;colour;y
1,5;red;a
2;red;a
8;blue;b
9;red;b
','text/csv
ignore
colour
numbers
Gr%c3%b6%c3%9fe
store
false
target
y
');
CREATE TABLE jobs (id TEXT PRIMARY KEY, owner TEXT NOT NULL DEFAULT '', route TEXT NOT NULL, idempotency_key TEXT, fingerprint TEXT NOT NULL, state TEXT NOT NULL, created BIGINT NOT NULL, started BIGINT NOT NULL DEFAULT 0, finished BIGINT NOT NULL DEFAULT 0, expires BIGINT, runner TEXT NOT NULL DEFAULT '', attempt BIGINT NOT NULL DEFAULT 0, alone BIGINT NOT NULL DEFAULT 0, crashes BIGINT NOT NULL DEFAULT 0, progress TEXT NOT NULL DEFAULT '', UNIQUE (owner, idempotency_key));
INSERT INTO "jobs" VALUES('53a7a02338552fffc1fd4fe3f8ed9b11','','/svm/train','first','d6af58ed38778d75528d8dec23fe88d33fef24e600190fdbbc7cac290fbf455c','succeeded',1799037512744104,1799037512744898,1799037512745730,4799037512745730,'9e7b8d47ed58f7987596500efc64dd51',1,0,0,'{"iteration":0,"gap":2}');
INSERT INTO "jobs" VALUES('e0358c5417c4ef7f123185abcb7380bc','','/metric/learn',NULL,'','succeeded',1799037512751814,1799037512752474,1799037512754276,4799037512754276,'9e7b8d47ed58f7987596500efc64dd51',1,0,0,'{"iteration":17,"objective":0.010256424101438455,"gap":8.460233159694741e-08}');
INSERT INTO "jobs" VALUES('bb4b427b2a555b61d47cb1314761adf7','','/svm/train',NULL,'','queued',1799037512780722,0,0,NULL,'',0,0,0,'');
CREATE TABLE migrations (version BIGINT PRIMARY KEY);
INSERT INTO "migrations" VALUES(1);
INSERT INTO "migrations" VALUES(2);
INSERT INTO "migrations" VALUES(3);
INSERT INTO "migrations" VALUES(4);
INSERT INTO "migrations" VALUES(5);
INSERT INTO "migrations" VALUES(6);
INSERT INTO "migrations" VALUES(7);
INSERT INTO "migrations" VALUES(8);
INSERT INTO "migrations" VALUES(9);
INSERT INTO "migrations" VALUES(10);
INSERT INTO "migrations" VALUES(11);
INSERT INTO "migrations" VALUES(12);
INSERT INTO "migrations" VALUES(13);
INSERT INTO "migrations" VALUES(14);
CREATE TABLE models (id TEXT PRIMARY KEY, kind TEXT NOT NULL, created BIGINT NOT NULL, bytes BIGINT NOT NULL, document TEXT NOT NULL, owner TEXT NOT NULL DEFAULT '');
INSERT INTO "models" VALUES('73df93824bac92a9bfc12f1bb9a334e5','svm',1799037512745594,936,'{"kind":"svm","format_version":3,"type":"classification","kernel":"rbf","degree":3,"coef0":0,"gamma":0.5999999999999999,"classes":["a","b"],"n_features":3,"n_support":{"shape":[2],"dtype":"int32","base64":"AgAAAAIAAAA="},"support":{"shape":[4],"dtype":"int32","base64":"AAAAAAEAAAACAAAAAwAAAA=="},"support_vectors":{"shape":[4,3],"dtype":"float64","base64":"nTJDQooR8b8AAAAAAAAAAAAAAAAAAPA/Q1eOlbBt7b8AAAAAAAAAAAAAAAAAAPA/SFASnv4S6z8AAAAAAADwPwAAAAAAAAAAGjYBPuM+8j8AAAAAAAAAAAAAAAAAAPA/"},"dual_coef":{"shape":[1,4],"dtype":"float64","base64":"AADAx4qf078AAAAAAADwvwAACP7ADOQ/AADYZQTD5T8="},"intercept":{"shape":[1],"dtype":"float64","base64":"wJ5p/SQvzj8="},"features":["Größe","colour=blue","colour=red"],"recipe":{"target":"y","columns":[{"name":"Größe","type":"number","fill":5.125,"offset":5.125,"spread":3.3980693047670467,"min":1.5,"max":9,"decimal":"comma"},{"name":"colour","type":"category","categories":["blue","red"]}]}}','');
INSERT INTO "models" VALUES('e8409b74b2f1e20149094733f209ba11','metric',1799037512754181,614,'{"kind":"metric","format_version":2,"A":{"shape":[3,3],"dtype":"float64","base64":"qMA7y2VRzj/DDMwRSNqhP8MMzBFI2qG/wwzMEUjaoT+yp1dkZgZ1P7KnV2RmBnW/wwzMEUjaob+yp1dkZgZ1v7KnV2RmBnU/"},"rank":1,"L":{"shape":[3,3],"dtype":"float64","base64":"NY7Y68ol3z9IwSuQWVeyP0jBK5BZV7K/AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"},"features":["Größe","colour=blue","colour=red"],"recipe":{"target":"y","columns":[{"name":"Größe","type":"number","fill":5.125,"offset":5.125,"spread":3.3980693047670467,"min":1.5,"max":9,"decimal":"comma"},{"name":"colour","type":"category","categories":["blue","red"]}]}}','');
CREATE TABLE runners (id TEXT PRIMARY KEY, lease BIGINT NOT NULL);
CREATE INDEX jobs_by_age ON jobs (owner, created, id);
CREATE INDEX jobs_by_state ON jobs (state, created, id);
CREATE INDEX jobs_by_expiry ON jobs (expires);
CREATE INDEX models_by_owner ON models (owner, created, id, kind, bytes);
CREATE INDEX jobs_by_turn ON jobs (state, owner, created, id);
CREATE INDEX jobs_by_start ON jobs (owner, started);
COMMIT;
