package dev.penstock.alert;

import dev.penstock.access.Caller;
import dev.penstock.access.Requires;
import dev.penstock.web.Paging;
import org.springframework.stereotype.Controller;
import org.springframework.ui.ModelMap;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;

/** A project's alerts, and what each has sent. */
@Controller
@RequestMapping("/projects/{project}/alerts")
class AlertPages {
    private final AlertRules rules;

    AlertPages(AlertRules rules) {
        this.rules = rules;
    }

    @GetMapping
    @Requires
    String list(Caller caller, @PathVariable String project, Paging paging, ModelMap view) {
        view.addAttribute("rules", paging.slice(rules.list(caller, project)));
        return "alert/list";
    }

    @GetMapping("/{id}")
    @Requires
    String one(Caller caller, @PathVariable String project, @PathVariable String id, Paging paging, ModelMap view) {
        view.addAttribute("rule", rules.get(caller, project, id))
                .addAttribute("deliveries", rules.deliveries(caller, project, id, paging));
        return "alert/rule";
    }
}
