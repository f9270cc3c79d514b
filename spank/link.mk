PLUGIN_OBJECTS := $(filter-out %prolog.o,$(call objects_in,spank)) $(call common,hooks protocol spool config os base)
$(PLUGIN): $(BUILD)/obj/spank/prolog.o $(PLUGIN_OBJECTS)
$(NO_PROLOG_PLUGIN): $(BUILD)/obj/spank/no_prolog.o $(PLUGIN_OBJECTS)
$(PLUGIN) $(NO_PROLOG_PLUGIN): LIBS := $(PLUGIN_INIH) -ldl
