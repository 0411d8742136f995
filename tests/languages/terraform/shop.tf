variable "region" {  # <- def variable region +2
  default = "eu"
}

locals {
  prefix = "shop-${var.region}"  # <- def constant prefix
}

# The queue.
resource "aws_sqs_queue" "checkout" {  # <- def struct aws_sqs_queue.checkout +2
  name = local.prefix
}

data "aws_ami" "base" {}  # <- def struct aws_ami.base

module "network" {  # <- def module network +2
  source = "./network"
}

output "image" {  # <- def variable image +2
  value = data.aws_ami.base.id
}
