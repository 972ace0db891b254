package io.lakehop.load;

import io.lakehop.stack.MySqlServer.Flavor;

class ShopOnMySqlTest extends ShopWorkloadContract {
  @Override
  Flavor flavor() {
    return Flavor.MYSQL_8_4;
  }
}
