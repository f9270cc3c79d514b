$(BUILD)/bin/jobident: $(filter-out $(call objects_in,cli/annotator cli/doctor),$(call objects_in,cli)) $(call common,protocol alert corrections comment archive_index archive classify/train classify/static classify/dynamic classify learn metrics series record use fingerprint software installations catalogue verdict privsep spool profile progress config os base)
$(BUILD)/bin/jobident: LIBS := -lfuzzy -lelf -lnettle -ljson-c -lcsv -linih -lxxhash -lzip -lsqlite3 -lcap-ng -ldl -lm
$(call objects,cli/report/html/html.c): cli/report/html/page.css
