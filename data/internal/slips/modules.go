package slips

import "strings"

var moduleRules = []rule{
	{kind: "import-form", on: "import_clause", where: func(n node) bool { return n.count() == 1 }, slip: func(n node) Slip {
		switch only := n.first(); {
		case only.is(identifier):
			return only.replace(n.pick("{ "+only.value()+" }", "{ "+only.value()+" }", "{ "+only.value()+" }", "* as "+only.value()))
		case only.is("namespace_import"):
			return only.replace(n.pick(only.first().value(), "{ "+only.first().value()+" }"))
		case only.size() == 3:
			return only.replace(only.first().text())
		}
		return Slip{}
	}},
	{kind: "import-form", on: declarator, where: func(n node) bool { return n.last().is(call) && n.last().name() == "require" && n.first().size() <= 2 }, weight: 0.7, slip: toggleDestructuring},
	{kind: "import-name", on: "import_specifier", slip: func(n node) Slip { return wrongImportName(n.child("name")) }},
	{kind: "import-name", on: "shorthand_property_identifier_pattern", where: func(n node) bool { return n.parent().parent().last().name() == "require" }, slip: wrongImportName},
	{kind: "import-name", on: "export_specifier", slip: func(n node) Slip { return misspell(n.child("name"), anyMisspelling) }},
	{kind: "import-name", on: ".exports", where: func(n node) bool {
		return n.isAssigned() && allAre(n.parent().right(), "shorthand_property_identifier")
	},
		slip: func(n node) Slip { return misspell(n.parent().right().last(), anyMisspelling) }},
	{kind: "missing-import", on: "import_specifier", where: func(n node) bool { return n.size() == 2 && n.parent().size() > 3 }, slip: func(n node) Slip {
		if len(n.first().uses()) == 0 {
			return Slip{}
		}
		return n.removeItem()
	}},
	{kind: "import-path", on: "string", where: func(n node) bool {
		return strings.HasPrefix(n.unquoted(), "./") && (n.parent().is("import_statement") || n.calledWith().name() == "require")
	}, slip: func(n node) Slip {
		if strings.Count(n.unquoted(), "/") > 1 || len(n.unquoted()) < 3 {
			return Slip{}
		}
		return n.restring(n.unquoted()[n.in.random.IntN(2)+1:])
	}},
	{kind: "export-form", on: "export_statement", where: func(n node) bool { return n.last().isAny("function_declaration", "class_declaration") }, slip: func(n node) Slip {
		// Only a definition that nothing in the file uses is plainly meant to be exported.
		if len(n.last().child("name").uses()) > 0 || n.first().is("decorator") {
			return Slip{}
		}
		return n.cutTo(n.last())
	}},
	{kind: "export-form", on: ".exports", where: func(n node) bool { return n.isAssigned() && n.first().value() == "module" }, slip: func(n node) Slip {
		return n.replace(n.pick("exports", "module.export", "module.export", "modules.exports"))
	}},
	{kind: "export-form", on: "export_statement .exports", where: func(n node) bool { return exported(n).is(identifier) }, weight: 0.4, slip: func(n node) Slip { return exported(n).append("()") }},
	// import { React, useState } for import React, { useState }.
	{kind: "import-form", on: "import_clause", where: func(n node) bool {
		return n.first().is(identifier) && n.last().is("named_imports") && n.last().size() > 1 && n.onOneLine()
	},
		slip: func(n node) Slip {
			return n.replace("{ " + n.first().value() + ", " + strings.TrimSpace(n.last().inside()) + " }")
		}},
}

func exported(n node) node {
	if n.isAssigned() {
		return n.parent().right()
	}
	return n.child("value")
}

func wrongImportName(name node) Slip {
	switch {
	case len(name.uses()) == 0:
		return Slip{}
	case name.chance(0.4):
		return name.rename(nearName(name))
	}
	return name.rename(anyMisspelling(name, name.value()))
}
