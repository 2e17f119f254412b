import { mount, viewport } from "./flow.js";
import { data, offer } from "./probe.js";

const flow = await mount(data.nodes, data.edges, data.views.reading);
offer({ show: (view) => flow.setViewport(viewport(view)), panX: () => flow.getViewport().x });
