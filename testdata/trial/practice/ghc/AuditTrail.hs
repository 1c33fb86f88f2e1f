-- Planted: a service under steady load keeps an entry for all that it ever did.
import Control.Exception (evaluate)
import Data.IORef
import Work

data Trail = Entry !Int !Int !Int !Int !Trail | Empty

main :: IO ()
main = do
  label "service"
  trail <- newIORef Empty
  forM_ [1 .. 1000] $ \n -> do
    request "order" n $ do
      crunch 5
      forM_ [1 .. 2500] $ \i -> modifyIORef' trail (Entry n i n i)
    sleep 2
  readIORef trail >>= void . evaluate
