"""A route's literal belongs to its handler, however a framework ties the two."""

FILES = {
    "web/Forms.java": """
        @RequestMapping("/pets")
        class Forms {
            @GetMapping("/owners/new")
            String blank() { return "form"; }

            @PostMapping(value = "/owners/new")
            String submit() { return "done"; }

            @GetMapping("/{petId}/edit")
            String change() { return "form"; }
        }
        """,
    "web/Owners.java": """
        class Owners {
            Owner newOwner() { return redirect("/owners/new"); }
        }
        """,
    "shop/urls.py": 'urlpatterns = [path("carts/<int:pk>/", views.detail, name="listing")]\n',
    "shop/views.py": "def detail(request): ...\n\ndef listing(request): ...\n",
    "blog/other.py": "def detail(request): ...\n",
    "main.go": 'package main\nfunc main() {\n\tr.GET("/visits/:id", auth, h.Show)\n}\nfunc auth() {}\n',
    "handlers.go": "package main\nfunc (h Handlers) Show() {}\n",
    "config/routes.rb": "get '/vets/all', to: 'vets#index'\n",
    "app/vets_controller.rb": "class VetsController\n  def index; end\nend\n",
    "app/pets_controller.rb": "class PetsController\n  def index; end\nend\n",
    "src/main.rs": 'fn app() { Router::new().route("/bills", get(all).post(add)) }\nfn all() {}\nfn add() {}\n',
    "server.js": 'function mount(app) {\n  app.get("/health/live", (request, reply) => reply.send(detail));\n}\n',
    "tests/test_live.py": 'def test_health_live(client):\n    client.get("/health/live", lambda: 0)\n',
}
HANDLERS = {
    "/owners/new": "Forms.blank",
    "POST /owners/new": "Forms.submit",
    "what handles /pets/7/edit": "Forms.change",
    "/carts/42/": "detail",
    "GET /visits/{id}": "Handlers.Show",
    "/vets/all": "VetsController.index",
    "GET /bills": "all",
    "POST /bills": "add",
    "/health/live": "mount",
}


def test_a_route_ranks_its_handler_first(session, tree):
    tree.write(FILES)
    assert {route: session.search(route).hits[0].name for route in HANDLERS} == HANDLERS
    assert session.search("carts/<int:pk>/").paths[:2] == ["shop/views.py", "shop/urls.py"]
